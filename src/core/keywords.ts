const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Names that strict-mode JavaScript cannot declare. */
export const JAVASCRIPT_KEYWORDS = words(`
  arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new
  null package private protected public return static super switch this throw true try typeof var
  void while with yield`);

export const PYTHON_KEYWORDS = words(`
  False None True and as assert async await break class continue def del elif else except finally
  for from global if import in is lambda nonlocal not or pass raise return try while with yield`);
