import { Command, InvalidArgumentError, Option } from 'commander';
import { SANDBOX_MODES } from '../runtime/types.js';
import { packageVersion } from '../util/package.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function duration(text: string): number {
  const [, amount, unit = 'ms'] = /^(\d+(?:\.\d+)?)(ms|s|m)?$/.exec(text) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Pass milliseconds, or a time such as 30s or 5m.');
  return Number(amount) * (unit === 'm' ? 60_000 : unit === 's' ? 1000 : 1);
}

function withSources(command: Command): Command {
  return command
    .option('--mcp <file>', 'an MCP config file, as Claude, Cursor or VS Code keep it (repeatable)', collect)
    .option('--tools <module>', 'a module whose default export is a list of tools (repeatable)', collect);
}

function withRuntime(command: Command, languageDefault: string): Command {
  return withSources(command)
    .addOption(new Option('--language <name>', `default: ${languageDefault}`).choices(['python', 'typescript']))
    .addOption(new Option('--backend <name>', 'default: auto').choices(['auto', 'cpython', 'pyodide', 'node']))
    .option('--python-bin <path>', 'the CPython to use; a virtual environment brings its packages')
    .option('--timeout <time>', 'milliseconds, or 30s, 5m (default: 2m)', duration)
    .option('--workspace <folder>', 'where programs start, and what they may read (default: none)')
    .addOption(new Option('--sandbox <mode>', 'default: read-only').choices(SANDBOX_MODES))
    .option('--network', 'let programs open sockets');
}

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** Each command's code loads only when it runs. */
export function createProgram(): Command {
  const program = new Command('polyptc')
    .description('Call tools by writing one Python or TypeScript program.')
    .version(packageVersion())
    .showHelpAfterError('Add --help for usage.')
    .exitOverride()
    .addHelpText('after', examples('polyptc run report.py --mcp mcp.json'));

  withRuntime(program.command('run'), 'by extension; python for -')
    .description('run a program against your tools, confined')
    .argument('<file>', 'the program, or - for standard input')
    .option('--json', 'print the whole result as JSON')
    .option('--trace', 'draw the calls as a waterfall, on standard error')
    .addHelpText(
      'after',
      examples(
        'polyptc run report.py --mcp mcp.json --trace',
        "echo 'print(await tools.add(a=1, b=2))' | polyptc run - --tools tools.js",
      ),
    )
    .action(async (file, flags) => {
      process.exitCode = await (await import('./commands/run.js')).run(file, flags);
    });

  return program;
}
