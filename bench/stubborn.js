// Programs that do not want to stop, each in Python and in TypeScript. The tests use them too.
const both = (python, typescript) => [`print("before")\n${python}`, `console.log("before"); ${typescript}`];

export const STUBBORN = {
  'a sleep': both('import time\ntime.sleep(600)', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)'),
  'a huge power': both('x = 10**10**8', 'for (;;) String(10n ** (10n ** 8n))'),
  'a runaway pattern': both('import re\nre.match("(a+)+$", "a" * 64 + "b")', '/(a+)+$/.test("a".repeat(64) + "b")'),
  'a loop that catches everything': both(
    'while True:\n    try:\n        while True: pass\n    except BaseException: pass',
    'for (;;) try { for (;;); } catch {}',
  ),
  'a busy loop after an await': both('await tools.echo()\nwhile True: pass', 'await tools.echo(); for (;;) await null'),
  'ignored signals': both(
    'import signal\nfor s in (signal.SIGTERM, signal.SIGINT): signal.signal(s, signal.SIG_IGN)\nwhile True: pass',
    'for (const s of ["SIGTERM", "SIGINT"]) process.on(s, () => {}); setInterval(() => {}, 1);',
  ),
  threads: both(
    'import threading\ndef spin():\n    while True: pass\nfor _ in range(4): threading.Thread(target=spin).start()\nspin()',
    'new (require("worker_threads").Worker)("for (;;);", { eval: true });',
  ),
};
