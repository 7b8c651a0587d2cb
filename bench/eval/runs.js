// A run is one model's attempt at the tasks: a folder with its settings, its world, and a log of every turn.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { tasks } from './tasks/index.js';
import { writeWorld } from './world.js';

const RUNS = resolve(process.env.POLYPTC_EVAL_RUNS ?? join(tmpdir(), 'polyptc-eval'));

function folderOf(name) {
  if (!/^[\w-]+$/.test(name)) throw new Error("A run's name has only letters, digits, - and _.");
  return join(RUNS, name);
}

export async function createRun(name, { build, mode, language, instructions }) {
  const folder = folderOf(name);
  if (existsSync(folder)) throw new Error(`There is already a run named ${name}.`);
  if (!existsSync(join(build, 'dist/index.js'))) throw new Error(`${build} holds no build of polyptc.`);
  const run = { name, folder, root: join(folder, 'world'), build: resolve(build), mode, language, instructions };
  mkdirSync(folder, { recursive: true });
  await writeWorld(run.root);
  writeFileSync(join(folder, 'turns.jsonl'), '');
  writeFileSync(join(folder, 'run.json'), JSON.stringify(run));
  return run;
}

export function openRun(name) {
  const path = join(folderOf(name), 'run.json');
  if (!existsSync(path)) throw new Error(`There is no run named ${name}. Start it first.`);
  return JSON.parse(readFileSync(path, 'utf8'));
}

export const log = (run, turn) => appendFileSync(join(run.folder, 'turns.jsonl'), `${JSON.stringify(turn)}\n`);

const turnsOf = (run) =>
  readFileSync(join(run.folder, 'turns.jsonl'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);

/** The question of a task that has no answer yet. */
export function questionOf(run, task) {
  if (!Object.hasOwn(tasks, task)) throw new Error(`There is no task ${task}.`);
  if (turnsOf(run).some((turn) => turn.task === task && 'answer' in turn)) throw new Error(`${task} has its answer.`);
  return tasks[task].ask.replaceAll('ROOT', run.root);
}

export async function judge(run, task, answer) {
  try {
    log(run, { task, answer, solved: await tasks[task].check({ root: run.root, answer }) });
  } catch (error) {
    // A check throws when the file, table or branch that it looks for was never made.
    log(run, { task, answer, solved: false, reason: error.message });
  }
}

export function report(run) {
  const turns = turnsOf(run);
  const rows = turns
    .filter((turn) => 'answer' in turn)
    .map(({ task, solved }) => {
      const calls = turns.filter((turn) => turn.task === task && 'result' in turn);
      return { task, solved, calls: calls.length, failed: calls.filter(({ isError }) => isError).length };
    });
  const count = (test) => rows.filter(test).length;
  const mean = rows.reduce((total, { calls }) => total + calls, 0) / rows.length;
  console.table(rows);
  console.log(
    `${run.name} (${run.mode}, ${run.language}): ${count((row) => row.solved)} solved of ${rows.length} answered, ` +
      `${count((row) => row.solved && row.calls === 1)} in one call. ${mean.toFixed(2)} calls a task.`,
  );
}
