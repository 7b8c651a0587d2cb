// The conformance suite on each backend that this system has, with no test runner.
import { release } from 'node:os';
import { createRuntime } from 'polyptc';
import { runtimeConformance } from 'polyptc/testing';

const LANGUAGES = { cpython: 'python', node: 'typescript', pyodide: 'python' };
const wanted = (variable, name) => new RegExp(process.env[variable] ?? '').test(name);
// Pyodide reads the system's time zone files, and Windows has none.
const lacks = (backend, name) => process.platform === 'win32' && backend === 'pyodide' && name.startsWith('time zones');

console.log(`${process.platform} ${release()} on ${process.arch}, Node ${process.versions.node}`);
for (const [backend, language] of Object.entries(LANGUAGES)) {
  if (!wanted('POLYPTC_TEST_BACKENDS', backend) || (backend === 'cpython' && process.platform !== 'linux')) continue;
  const runtime = await createRuntime({ language, backend });
  const { sandbox } = await runtime.run(runtime.resolve({ program: '', bindings: [] }));
  await runtime.dispose();

  const suite = runtimeConformance((options) => createRuntime({ language, backend, ...options }));
  const cases = suite.cases.filter(({ group, name }) => wanted('POLYPTC_TEST_CASES', `${group}: ${name}`));
  let passed = 0;
  for (const { group, name, run } of cases) {
    try {
      await run();
      passed += 1;
    } catch (error) {
      console.log(`FAILED on ${backend}, ${group}: ${name}\n${error.message.slice(0, 1000)}`);
      if (lacks(backend, name) && error.message.includes('ZoneInfoNotFoundError'))
        console.log('That is expected here.');
      else process.exitCode = 1;
    }
  }
  await suite.dispose();
  console.log(`${backend} ${runtime.backendVersion}, ${sandbox.enforcement}: ${passed} of ${cases.length} cases pass`);
}
