/** The globals of a plain program. None leads out of its realm, or starts work that could outlive its microtasks. */
export const PLAIN_GLOBALS: ReadonlySet<string> = new Set(
  `undefined NaN Infinity isFinite isNaN parseFloat parseInt encodeURI encodeURIComponent decodeURI decodeURIComponent
  Object Array String Number Boolean BigInt Symbol Math JSON Date RegExp Map Set WeakMap WeakSet Promise Intl Iterator
  Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError
  ArrayBuffer DataView Int8Array Int16Array Int32Array Uint8Array Uint8ClampedArray Uint16Array Uint32Array
  Float32Array Float64Array BigInt64Array BigUint64Array console inspect`.split(/\s+/),
);

/** The methods of its `console`. These keep nothing from one call to the next. */
export const PLAIN_CONSOLE = ['log', 'info', 'warn', 'error', 'debug'] as const;
