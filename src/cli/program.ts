import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { packageVersion } from '../core/package.js';
import { SANDBOX_MODES } from '../core/runtime.js';
import { askAhead } from '../runtime/launch/find-python.js';
import { checkHttpFlags, withHttp } from './http-flags.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const collectNames = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((name) => name.trim()),
];

function duration(text: string): number {
  const [, amount, unit = 'ms'] = /^(\d+(?:\.\d+)?)(ms|s|m)?$/.exec(text) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Pass milliseconds, or a time such as 30s or 5m.');
  return Number(amount) * (unit === 'm' ? 60_000 : unit === 's' ? 1000 : 1);
}

function withSources(command: Command): Command {
  return command
    .option(
      '--mcp <file>',
      'an MCP config file, as Claude, Cursor, VS Code, Windsurf, Gemini or Codex keep it (repeatable)',
      collect,
    )
    .option('--openapi <name=file>', 'an OpenAPI or Swagger document, as JSON or YAML (repeatable)', collect)
    .option('--openapi-url <name=url>', "where that API's requests go (default: the document's server)", collect)
    .option('--openapi-header <name=header>', "sent to that API, as in 'shop=X-Key: $KEY' (repeatable)", collect)
    .option('--tools <module>', 'a module whose default export is a list of tools (repeatable)', collect);
}

function withLists(command: Command): Command {
  return command
    .option(
      '--allow <names>',
      'offer only these tools: names or patterns with *, and commas between (repeatable)',
      collect,
    )
    .option('--deny <names>', 'withhold these tools, allowed or not (repeatable)', collect);
}

/** A model is told of these, so they are flags of `render` and `golden` too. */
function withLimits(command: Command): Command {
  return command
    .option('--timeout <time>', 'milliseconds, or 30s, 5m (default: 2m)', duration)
    .option('--workspace <folder>', 'where programs start, and what they may read (default: none)')
    .addOption(new Option('--sandbox <mode>', 'default: read-only').choices(SANDBOX_MODES))
    .option('--network', 'let programs open sockets');
}

function withCatalogs(command: Command): Command {
  return withLimits(withLists(withSources(command)))
    .option('--catalog <file>', 'a saved tools/list result (repeatable)', collect)
    .addOption(
      new Option('--sdk <mode>', 'declarations, or an index of them (default: auto)').choices([
        'auto',
        'full',
        'index',
      ]),
    )
    .option('--retain-state', 'for a runtime that retains state')
    .option('--packages <names>', 'for a runtime with these Python packages', collectNames);
}

function withRuntime(command: Command, languageDefault: string): Command {
  return withLimits(withSources(command))
    .addOption(new Option('--language <name>', `default: ${languageDefault}`).choices(['python', 'typescript']))
    .addOption(new Option('--backend <name>', 'default: auto').choices(['auto', 'cpython', 'pyodide', 'node']))
    .option('--python-bin <path>', 'the CPython to use; a virtual environment brings its packages')
    .option('--packages <names>', 'Python packages that programs may count on, with commas between', collectNames)
    .option('--package-source <place>', 'a folder or URL of wheels for Pyodide (default: its own distribution)')
    .option('--out <folder>', 'where to save the files that programs attach')
    .addOption(
      new Option('--min-enforcement <level>', "full runs nothing without the kernel's sandbox").choices([
        'partial',
        'full',
      ]),
    );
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
      askAhead(flags.pythonBin);
      process.exitCode = await (await import('./commands/run.js')).run(file, flags);
    });

  withCatalogs(program.command('render'))
    .description('print what the model is told about your tools')
    .option('--language <name>', 'python, typescript, or one that a tools module registers', 'python')
    .addOption(
      new Option('--part <part>', 'sdk is the bare declarations')
        .choices(['prompt', 'sdk', 'schema'])
        .default('prompt'),
    )
    .option('--stats', 'print sizes, untyped outputs and widened nodes instead')
    .addHelpText(
      'after',
      examples(
        'polyptc render --mcp mcp.json --stats',
        'polyptc render --catalog tools.json --language typescript --part sdk',
      ),
    )
    .action(async (flags) => (await import('./commands/render.js')).render(flags));

  withCatalogs(program.command('golden'))
    .description("pin your prompt's bytes, and check that they have not moved")
    .addArgument(new Argument('<action>').choices(['update', 'check']))
    .option('--dir <folder>', 'where the golden files are', 'golden')
    .option('--language <name>', 'default: those in the folder, or else python')
    .option('--reset', 'forget the flags of earlier updates')
    .addHelpText('after', examples('polyptc golden update --mcp mcp.json', 'polyptc golden check --mcp mcp.json'))
    .action(async (action, flags) => {
      process.exitCode = await (await import('./commands/golden.js')).golden(action, flags);
    });

  const serve = withLists(withRuntime(program.command('serve'), 'python'))
    .description('be an MCP server, on stdio or HTTP, whose run_code reaches your tools')
    .option('--ask <names>', "put each call of these tools to the client's user first (repeatable)", collect)
    .option('--retain-state', "keep each program's variables for the conversation's later ones");
  withHttp(serve, duration)
    .addHelpText(
      'after',
      examples(
        "polyptc serve --mcp mcp.json --deny 'fs__write_*,fs__move_file'",
        'polyptc serve --tools tools.js --http 8080',
      ),
    )
    .action(async (flags) => {
      checkHttpFlags(serve);
      if (flags.http) await (await import('./commands/serve-http.js')).serveHttp(flags);
      else await (await import('./commands/serve.js')).serve(flags);
    });

  program
    .command('login')
    .description('sign in to an MCP server with OAuth, and keep its tokens')
    .argument('<server>', 'its name in the config file')
    .requiredOption('--mcp <file>', 'the MCP config file that has it (repeatable)', collect)
    .addHelpText('after', examples('polyptc login tracker --mcp mcp.json'))
    .action(async (server, flags) => {
      process.exitCode = await (await import('./commands/login.js')).login(server, flags);
    });

  program
    .command('doctor')
    .description('show each backend, its version and its confinement here')
    .option('--python-bin <path>', 'the CPython to try')
    .option('--store <location>', 'a SQLite file or a postgres:// address to check too')
    .addHelpText('after', examples('polyptc doctor --python-bin .venv/bin/python'))
    .action(async (flags) => {
      process.exitCode = await (await import('./commands/doctor.js')).doctor(flags);
    });

  return program;
}
