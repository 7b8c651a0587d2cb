// Where the host cannot watch a worker's memory, Python's is limited all the same.
import { equal, match } from 'node:assert/strict';
import { createRuntime } from 'polyptc';

const runtime = await createRuntime({ language: 'python', maxMemoryMb: 64 });
const fill = (mb) =>
  runtime.run(runtime.resolve({ program: `return len(bytearray(${mb} << 20)) >> 20`, bindings: [] }));
equal((await fill(60)).value, 60);
match((await fill(300)).error?.message ?? 'no error', /MemoryError/);
await runtime.dispose();
console.log(`${runtime.backend}: a program gets its maxMemoryMb, and not much more.`);
