// Counts the calls that a model needs for tasks on real MCP servers: `npm run eval -- --help`.
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Option, program } from 'commander';
import { send, wake } from './keeper.js';
import { createRun, judge, log, openRun, questionOf, report } from './runs.js';
import { tasks } from './tasks/index.js';

const choice = (flags, help, choices) => new Option(flags, help).choices(choices).default(choices[0]);

const starter = (usage) =>
  program
    .command(usage)
    .option('--build <folder>', 'the polyptc to test', fileURLToPath(new URL('../..', import.meta.url)))
    .addOption(choice('--mode <mode>', 'how the model meets it', ['library', 'serve']))
    .addOption(choice('--language <language>', 'of the programs', ['python', 'typescript']))
    .addOption(
      choice('--instructions <shown>', "how much of serve's instructions the client shows", ['cut', 'whole', 'none']),
    );

async function showPrompt(run) {
  const { system, tools } = await wake(run);
  console.log(`# System prompt\n\n${system}`);
  for (const { name, description, parameters } of tools) {
    console.log(`\n# Tool: ${name}\n\n${description}\n\nParameters: ${JSON.stringify(parameters)}`);
  }
}

async function callFromShell(name, task, options) {
  const run = openRun(name);
  questionOf(run, task);
  const input = await text(process.stdin);
  const args = options.json ? JSON.parse(input) : { code: input, description: task };
  await wake(run);
  const { text: result, isError } = await send(run, { name: 'run_code', args });
  log(run, { task, arguments: args, result, isError });
  console.log(isError ? `[error]\n${result}` : result);
}

program.name('npm run eval --');
program
  .command('tasks')
  .description('list the ids of the tasks')
  .action(() => console.log(Object.keys(tasks).join('\n')));
starter('auto <run> [tasks...]')
  .description('have a model solve the tasks, with the key in OPENAI_API_KEY')
  .requiredOption('--endpoint <url>', 'an OpenAI-compatible base URL')
  .requiredOption('--model <name>')
  .action(async (name, ids, options) => {
    const { solve } = await import('./endpoint.js');
    const run = await createRun(name, options);
    await solve(run, ids.length > 0 ? ids : Object.keys(tasks), options);
    report(run);
  });
starter('start <run>')
  .description('begin a run from a shell, and print what the model is shown')
  .action(async (name, options) => showPrompt(await createRun(name, options)));
program
  .command('ask <run> <task>')
  .description("print a task's question")
  .action((name, task) => console.log(questionOf(openRun(name), task)));
program
  .command('call <run> <task>')
  .description('call run_code with the program on standard input')
  .option('--json', 'the input is all the arguments, as JSON')
  .action(callFromShell);
program
  .command('answer <run> <task> <answer>')
  .description("give a task's one answer")
  .action(async (name, task, answer) => {
    const run = openRun(name);
    questionOf(run, task);
    await judge(run, task, answer);
    console.log('Recorded.');
  });
program
  .command('stop <run>')
  .description("end a run's servers, which also end after ten idle minutes")
  .action((name) => send(openRun(name), { stop: true }).catch(() => {}));
program
  .command('report <run>')
  .description('print what was solved, and in how many calls')
  .action((name) => report(openRun(name)));

await program.parseAsync().catch((error) => program.error(error.message));
