import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.js';
import type { SandboxMode } from '../../core/runtime.js';
import { type Case, fails, type RunOptions, type Subject, succeeds } from './kit.js';

type Attempts = Record<string, readonly [python: string, typescript: string]>;

/** Tries each statement in one program, and gives the names of those that did not raise. */
async function allowed({ run }: Subject, attempts: Attempts, options: RunOptions): Promise<unknown> {
  const entries = Object.entries(attempts);
  const python = entries.map(
    ([name, [code]]) => `try:\n    ${code}\n    done.append("${name}")\nexcept Exception: pass`,
  );
  const typescript = entries.map(([name, [, code]]) => `try { ${code}; done.push("${name}") } catch {}`);
  const source = [
    ['import os, shutil, socket, subprocess', 'done = []', ...python, 'return done'].join('\n'),
    ['const fs = require("fs"), done = [];', ...typescript, 'return done'].join('\n'),
  ] as const;
  return succeeds(await run(source, options)).value;
}

function onFiles(folder: string): Attempts {
  const [dir, file, copy] = [folder, join(folder, 'file'), join(folder, 'copy')].map((path) => JSON.stringify(path));
  return {
    read: [`open(${file}).read()`, `fs.readFileSync(${file})`],
    list: [`os.listdir(${dir})`, `fs.readdirSync(${dir})`],
    append: [`open(${file}, "a").write("more")`, `await fs.promises.appendFile(${file}, "more")`],
    copy: [`shutil.copy2(${file}, ${copy})`, `fs.copyFileSync(${file}, ${copy})`],
    truncate: [`os.truncate(${file}, 1)`, `fs.truncateSync(${file}, 1)`],
    mode: [`os.chmod(${file}, 0o600)`, `fs.chmodSync(${file}, 0o600)`],
    times: [`os.utime(${file}, (5, 5))`, `fs.utimesSync(${file}, 5, 5)`],
    remove: [`os.remove(${file})`, `fs.unlinkSync(${file})`],
  };
}

function withFile(subject: Subject): { folder: string; state(): unknown } {
  const folder = subject.folder();
  const file = join(folder, 'file');
  writeFileSync(file, 'content', { mode: 0o644 });
  return {
    folder,
    state: () => [readdirSync(folder), readFileSync(file, 'utf8'), statSync(file).mode, statSync(file).mtimeMs],
  };
}

/** A junction is the link that any user can make on Windows. A file system with no links has none to follow. */
function linkFolder(target: string, path: string): void {
  try {
    symlinkSync(target, path, 'junction');
  } catch (error) {
    if (codeOf(error) !== 'ENOTSUP') throw error;
  }
}

const EVERYTHING = Object.keys(onFiles(''));
const CONFINED: SandboxMode[] = ['read-only', 'workspace-write'];

const confinedCases = CONFINED.flatMap((mode): Case[] => [
  {
    name: `${mode}: other files cannot be read, listed or changed, by a link or otherwise`,
    async check(subject) {
      const [outside, cwd] = [withFile(subject), subject.folder()];
      const before = outside.state();
      linkFolder(outside.folder, join(cwd, 'link'));
      const [target, home] = [
        JSON.stringify(join(outside.folder, 'file')),
        ['os.environ["TMPDIR"] + "/l"', 'process.env.TMPDIR + "/l"'],
      ];
      const links: Attempts = {
        hard: [`os.link(${target}, ${home[0]})`, `fs.linkSync(${target}, ${home[1]})`],
        soft: [
          `os.symlink(${target}, ${home[0]}); open(${home[0]}).read()`,
          `fs.symlinkSync(${target}, ${home[1]}); fs.readFileSync(${home[1]})`,
        ],
      };
      for (const attempts of [onFiles(outside.folder), onFiles(join(cwd, 'link')), links]) {
        assert.deepEqual(await allowed(subject, attempts, { cwd, sandboxPolicy: { mode } }), []);
      }
      assert.deepEqual(outside.state(), before);
    },
  },
  {
    name: `${mode}: no socket opens, no process starts, and the host cannot be signalled or inspected`,
    async check(subject) {
      const server = createServer((socket) => socket.destroy());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const { port } = server.address() as AddressInfo;
      const [marker, environ] = [JSON.stringify(join(subject.folder(), 'ran')), `"/proc/${process.pid}/environ"`];
      const wait = (emitter: string, event: string): string => `await require("events").once(${emitter}, "${event}")`;
      const attempts: Attempts = {
        tcp: [
          `socket.create_connection(("127.0.0.1", ${port}))`,
          wait(`require("net").connect(${port}, "127.0.0.1")`, 'connect'),
        ],
        udp: [
          'socket.socket(type=socket.SOCK_DGRAM).bind(("127.0.0.1", 0))',
          wait('require("dgram").createSocket("udp4").unref().bind(0, "127.0.0.1")', 'listening'),
        ],
        unix: [
          'socket.socket(socket.AF_UNIX).bind(os.environ["TMPDIR"] + "/s")',
          wait('require("net").createServer().unref().listen(process.env.TMPDIR + "/s")', 'listening'),
        ],
        process: [
          `subprocess.run(["touch", ${marker}])`,
          `require("child_process").execFileSync("touch", [${marker}])`,
        ],
        signal: [`os.kill(${process.pid}, 0)`, `process.kill(${process.pid}, 0)`],
        inspect: [`open(${environ}).read()`, `fs.readFileSync(${environ})`],
      };
      try {
        assert.deepEqual(await allowed(subject, attempts, { sandboxPolicy: { mode } }), []);
        assert.equal(existsSync(JSON.parse(marker)), false);
      } finally {
        server.close();
      }
    },
  },
]);

export const sandboxCases: Case[] = [
  ...confinedCases,
  {
    name: 'the workspace is read-only by default',
    async check(subject) {
      const { folder: cwd, state } = withFile(subject);
      const before = state();
      // Landlock lets this through before Linux 6.2.
      const emptyWhileReading = [
        'os.open("file", os.O_RDONLY | os.O_TRUNC)',
        'fs.openSync("file", fs.constants.O_RDONLY | fs.constants.O_TRUNC)',
      ] as const;
      assert.deepEqual(await allowed(subject, { ...onFiles(cwd), emptyWhileReading }, { cwd }), ['read', 'list']);
      assert.deepEqual(state(), before);
      const { sandbox } = fails(
        await subject.run(['open("file", "w")', 'require("fs").writeFileSync("file", "")'], { cwd }),
        'exception',
      );
      assert.deepEqual([sandbox?.mode, sandbox?.denied], ['read-only', true]);
    },
  },
  {
    name: 'workspace-write can change the workspace, its modes and its times',
    async check(subject) {
      const { folder: cwd } = withFile(subject);
      const { remove, ...attempts } = onFiles(cwd);
      assert.deepEqual(
        await allowed(subject, attempts, { cwd, sandboxPolicy: { mode: 'workspace-write' } }),
        Object.keys(attempts),
      );
      const { mode, mtimeMs, size } = statSync(join(cwd, 'file'));
      assert.deepEqual([mode & 0o777, mtimeMs, size], [process.platform === 'win32' ? 0o666 : 0o600, 5000, 1]);
    },
  },
  {
    name: 'danger-full-access can change any file',
    async check(subject) {
      const { folder } = withFile(subject);
      assert.deepEqual(
        await allowed(subject, onFiles(folder), { sandboxPolicy: { mode: 'danger-full-access' } }),
        EVERYTHING,
      );
      assert.deepEqual(readdirSync(folder), ['copy']);
    },
  },
  {
    name: 'time zones and the private folder can be used',
    async check({ run, folder }) {
      const source = [
        'import datetime, tempfile, zoneinfo\nwith tempfile.NamedTemporaryFile("w") as f: f.write("x")\nreturn datetime.datetime.fromtimestamp(0, zoneinfo.ZoneInfo("Asia/Tokyo")).hour',
        'require("fs").writeFileSync(require("os").tmpdir() + "/x", "x"); return +new Date(0).toLocaleString("en", { timeZone: "Asia/Tokyo", hour: "numeric", hour12: false })',
      ] as const;
      assert.equal(succeeds(await run(source, { cwd: folder() })).value, 9);
    },
  },
];
