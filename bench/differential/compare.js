import { createHash } from 'node:crypto';
import { createRuntime } from '../../dist/index.js';

const TIMEOUT_MS = 120_000;
const SHOWN_CHARS = 1500;
const IN_REALM = '@@ in a realm\n';
// Only a realm's `Error` has this method, which lets `instanceof` accept the worker's errors.
const REALM_PROBE = `if (Object.hasOwn(Error, Symbol.hasInstance)) console.log(${JSON.stringify(IN_REALM.trim())});`;
const AGENT = {};

/** Runs a suite both ways, one process at a time. Prints each difference, and gives a tally for each mode. */
export async function compare(language, backend, suite, options) {
  const tallies = [];
  try {
    for (const mode of options.modes.split(',').filter((each) => each !== 'realm' || backend === 'node')) {
      const limits = { timeoutMs: TIMEOUT_MS, maxOutputBytes: 2 ** 24, retainState: mode === 'retained' };
      const runtime = await createRuntime({ language, backend, ...limits, ...suite.runtimeOptions });
      tallies.push({ mode, runtime, programs: 0, same: 0, different: 0, excused: {} });
    }
    for (const program of choose(suite.programs, options)) {
      const wanted = tallies.filter(({ mode }) => mode !== 'realm' || program.mayBePlain);
      if (wanted.length > 0) await compareProgram(program, suite, wanted, options);
    }
    return tallies;
  } finally {
    await Promise.all(tallies.map(({ runtime }) => runtime.dispose()));
  }
}

function choose(programs, { only, slice, seed }) {
  const named = programs.filter(({ name }) => new RegExp(only).test(name));
  if (slice === undefined) return named;
  const rank = ({ name }) => createHash('sha256').update(`${seed} ${name}`).digest('hex');
  return named.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1)).slice(0, Number(slice));
}

/** Only the tests that pass under the plain interpreter count. */
async function compareProgram(program, suite, tallies, { verbose }) {
  const testsOf = async (running) => {
    const outcome = await running;
    await suite.tidy?.();
    return outcome ? suite.testsOf(outcome, program) : new Map();
  };
  const expected = [...(await testsOf(suite.runPlain(program)))].filter(([, { passed }]) => passed);
  if (verbose) console.log(`${program.name}: ${expected.length} tests`);
  if (expected.length === 0) return;
  let again;
  for (const tally of tallies) {
    const outcome = await (tally.mode === 'realm' ? runInRealm : runAsProgram)(tally, program);
    if (outcome === undefined) {
      tally.excused['given a process'] = (tally.excused['given a process'] ?? 0) + 1;
      continue;
    }
    const actual = await testsOf(outcome);
    tally.programs++;
    for (const [name, wanted] of expected) {
      const got = actual.get(name) ?? { passed: false, text: `It did not run. ${outcome.failure ?? ''}` };
      if (isSame(got, wanted)) {
        tally.same++;
        continue;
      }
      let reason = suite.excuse(name, got);
      if (reason === undefined) {
        again ??= await testsOf(suite.runPlain(program));
        if (!isSame(again.get(name), wanted)) reason = 'varies under the plain interpreter';
      }
      if (reason) tally.excused[reason] = (tally.excused[reason] ?? 0) + 1;
      else tally.different++;
      if (reason && !verbose) continue;
      console.log(`${reason ? `Apart (${reason})` : 'Differs'}, ${tally.mode}: ${name}`);
      if (!reason) console.log(`${quote('plain', wanted)}\n${quote('ours', got)}`);
    }
  }
}

/** All are one agent's, so each follows many others in its process. Undefined if the program got no realm. */
async function runInRealm(tally, { code, request }) {
  // An agent's first plain program gets a process.
  tally.first ??= await runAsProgram(tally, { code: '1', request }, { agent: AGENT });
  const { output, ...rest } = await runAsProgram(tally, { code: REALM_PROBE + code, request }, { agent: AGENT });
  return output.startsWith(IN_REALM) ? { ...rest, output: output.slice(IN_REALM.length) } : undefined;
}

async function runAsProgram({ runtime, mode }, { code, request }, observer) {
  const stateOwner = mode === 'retained' ? {} : undefined;
  const run = (program) => runtime.run(runtime.resolve({ program, bindings: [], stateOwner, ...request }), observer);
  if (stateOwner) await run('return 1');
  const { output, error } = await run(code);
  if (stateOwner) await runtime.release(stateOwner);
  return { ok: !error, output: output.map(({ text }) => text ?? '').join(''), failure: error?.message };
}

const isSame = (a, b) => a?.passed === b.passed && a.text === b.text;
const quote = (label, { text }) => text.slice(-SHOWN_CHARS).replace(/^/gm, `  ${label} | `);
