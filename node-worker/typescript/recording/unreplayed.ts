// What Node gives anew in a replay. A program may put such a value where no checksum sees it: in a closure, a
// promise, a private field, a key or a database.

/** A module or a global, and those of its members. */
const SOURCES: [owner: RegExp, members: RegExp][] = [
  [/\bprocess\b/, /\bprocess\.p?pid\b|\bp?pid\b[\w\s,:]{0,200}\}\s*(?:=|from)[^;\n]{0,40}\bprocess\b/],
  [/\bprocess\b/, /\b(?:(?:cpu|threadCpu|memory|resource)Usage(?:\.rss)?|availableMemory|getReport)\(/],
  [/\bperformance\b/, /\b(?:performance\.(?:timerify|nodeTiming)|eventLoopUtilization)\b/],
  [/\bcrypto\b/, /\.generateKey\(|\b(?:generate(?:KeyPair|KeySync|Prime)|create(?:ECDH|DiffieHellman|Sign))/],
  [/\bcrypto\b/, /\b(?:publicEncrypt|encapsulate|crypto\.sign)\(|\b(?:ECDSA|RSA-PSS|RSA-OAEP)\b/],
  [named('os'), /\b(?:freemem|loadavg|(?<!process\.)uptime)\(|\bcpus\((?!\)\.length)/],
  [named('fs'), /\bstatfs(?:Sync)?\(/],
  [named('v8'), /\b(?:get\w*Heap\w+|GCProfiler)\b/],
  [named('vm'), /\b(?:runInNewContext|createContext|measureMemory)\b/],
  [named('perf_hooks'), /\bmonitorEventLoopDelay\b/],
  [named('async_hooks'), /\b(?:\w+AsyncId|asyncId|createHook)\(/],
  [named('sqlite'), /'now'|current_(?:time|date)|[^.]random(?:blob)?\(|unixepoch\(\)/i],
];
const WHOLE_MODULES = /\bworker_threads\b|\bnode:(?:inspector|ffi)\b|(?:from |\()['"]inspector['"/]/;

function named(module: string): RegExp {
  return new RegExp(`['"\`](?:node:)?(?:${module})(?:/promises)?['"\`]`);
}

/** Whether the last of an environment's programs names any of it. An earlier one may have imported the module. */
export function namesUnreplayed(programs: readonly string[]): boolean {
  const last = programs.at(-1) ?? '';
  return (
    WHOLE_MODULES.test(last) ||
    SOURCES.some(([owner, members]) => members.test(last) && programs.some((program) => owner.test(program)))
  );
}
