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
