import { messageOf } from '../../core/errors.js';
import { packageVersion } from '../../core/package.js';
import { createRuntime, type RuntimeOptions } from '../../index.js';
import { paint } from '../terminal.js';

interface Finding {
  backend: string;
  language: string;
  version?: string;
  enforcement?: string;
  fault?: string;
}

const BACKENDS = [
  { backend: 'cpython', language: 'python' },
  { backend: 'pyodide', language: 'python' },
  { backend: 'node', language: 'typescript' },
] as const;

const FOR_FULL =
  'For full confinement, use Linux 6.2 or later with Landlock enabled, on x86-64 or arm64, with CPython 3.10 or later.';

/** Runs a program on each backend. Fails if a language has none that works, or if the store does not. */
export async function doctor({ pythonBin, store }: { pythonBin?: string; store?: string }): Promise<number> {
  const findings = await Promise.all(BACKENDS.map((each) => examine({ ...each, pythonBin })));
  const stored = store === undefined ? undefined : await (await import('./doctor-store.js')).examineStore(store);
  const chosen = ['python', 'typescript'].map((language) => {
    return { language, backend: findings.find((each) => each.language === language && !each.fault)?.backend };
  });
  const lines = [
    `polyptc ${packageVersion()} on Node ${process.versions.node}, ${process.platform} ${process.arch}\n`,
    ...findings.map(describe),
    ...(stored ? [stored.line] : []),
    `\n${chosen.map(({ language, backend = 'nothing' }) => `${language} runs on ${backend}`).join(', and ')}.`,
    ...(findings.some(({ enforcement }) => enforcement === 'partial') ? [FOR_FULL] : []),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
  return Number(chosen.some(({ backend }) => backend === undefined) || stored?.works === false);
}

async function examine(options: RuntimeOptions & { backend: string }): Promise<Finding> {
  try {
    const runtime = await createRuntime(options);
    const spec = runtime.resolve({ program: 'return 1', bindings: [] });
    const { error, sandbox } = await runtime.run(spec).finally(runtime.dispose);
    return { ...options, version: runtime.backendVersion, enforcement: sandbox?.enforcement, fault: error?.message };
  } catch (error) {
    return { ...options, fault: messageOf(error) };
  }
}

function describe({ backend, language, version, enforcement, fault }: Finding): string {
  const name = `${backend.padEnd(9)}${(version ? `${language === 'python' ? 'Python' : 'Node'} ${version}` : '').padEnd(17)}`;
  if (fault) return `${name}${paint('red', 'unavailable', process.stdout)}: ${fault}`;
  return `${name}confinement: ${paint(enforcement === 'full' ? 'green' : 'yellow', String(enforcement), process.stdout)}`;
}
