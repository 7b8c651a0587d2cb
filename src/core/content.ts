export interface TextContent {
  type: 'text';
  text: string;
}

export interface ImageContent {
  type: 'image';
  mimeType: string;
  /** Base64. */
  data: string;
}

export type Content = TextContent | ImageContent;

export function textOf(content: readonly Content[]): string {
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}
