// WebAssembly can affect nothing outside its own memory but through the JavaScript functions that it imports.
import type { Pyodide } from './boot.js';

type Imports = Record<string, unknown>;

/**
 * These compute, read, or use descriptors. None changes anything that `reset.ts` does not put back or compare. `fcntl` is
 * not among them, because Emscripten's can make a descriptor writable.
 */
const HARMLESS = new Set(
  `_PyEM_TrampolineCall_JS emscripten_resize_heap emscripten_get_heap_max
  clock_time_get clock_res_get emscripten_date_now emscripten_get_now random_get _gmtime_js _localtime_js _mktime_js
  fd_read fd_write fd_seek fd_close fd_fdstat_get __syscall_ioctl __syscall_getcwd __syscall_getdents64
  __syscall_stat64 __syscall_lstat64 __syscall_fstat64 __syscall_newfstatat __syscall_faccessat __syscall_readlinkat
  __syscall_statfs64 __syscall_getuid32_js`.split(/\s+/),
);

// O_WRONLY, O_RDWR, O_CREAT and O_TRUNC, as Emscripten numbers them.
const CHANGES_FILE = 0o1 | 0o2 | 0o100 | 0o1000;

/** A call is unsafe if by it Python could run JavaScript, change a file, or leave anything else behind. */
export function guardImports(imports: Imports, beforeUnsafeCall: () => void): void {
  for (const [name, plain] of Object.entries(imports)) {
    if (typeof plain !== 'function' || HARMLESS.has(name)) continue;
    const isHarmless = (args: number[]): boolean => name === '__syscall_openat' && !(Number(args[2]) & CHANGES_FILE);
    // A proxy keeps the function's signature, which Emscripten hangs on it.
    imports[name] = new Proxy(plain, {
      apply(target, _, args) {
        if (!isHarmless(args)) beforeUnsafeCall();
        return target(...args);
      },
    });
  }
}

/** Wraps a Python function that returns an integer. Pyodide's own way of calling one makes unsafe calls. */
export function throughCApi(pyodide: Pyodide, proxy: unknown): () => number {
  const module = Reflect.get(pyodide, '_module');
  const callable = module.PyProxy_getPtr(proxy);
  return () => {
    const result = module._PyObject_CallNoArgs(callable);
    return result === 0 ? module._pythonexc2js() : module._PyLong_AsLong(result);
  };
}
