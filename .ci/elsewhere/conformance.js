// conformance.js [PATTERN]: the conformance suite on each backend that this system has, with no test runner.
// The pattern picks cases by "backend, group: name".
import { release } from 'node:os';
import { createRuntime } from 'polyptc';
import { runtimeConformance } from 'polyptc/testing';

const LANGUAGES = { ...(process.platform === 'linux' && { cpython: 'python' }), node: 'typescript', pyodide: 'python' };
const patterns = [process.argv[2], process.env.POLYPTC_TEST_CASES].map((pattern) => new RegExp(pattern ?? ''));

console.log(`${process.platform} ${release()} on ${process.arch}, Node ${process.versions.node}`);
for (const [backend, language] of Object.entries(LANGUAGES)) {
  const create = (options) => createRuntime({ language, backend, ...options });
  const suite = runtimeConformance(create);
  const cases = suite.cases
    .map(({ group, name, run }) => ({ title: `${backend}, ${group}: ${name}`, run }))
    .filter(({ title }) => patterns.every((pattern) => pattern.test(title)));
  if (cases.length === 0) continue;

  const runtime = await create();
  const { sandbox } = await runtime.run(runtime.resolve({ program: '', bindings: [] }));
  await runtime.dispose();

  let passed = 0;
  for (const { title, run } of cases) {
    try {
      await run();
      passed += 1;
      console.log(`  ok ${title}`);
    } catch (error) {
      console.log(`FAILED ${title}\n${error.message.slice(0, 1000)}`);
      process.exitCode = 1;
    }
  }
  await suite.dispose();
  console.log(`${backend} ${runtime.backendVersion}, ${sandbox.enforcement}: ${passed} of ${cases.length} cases pass`);
}
