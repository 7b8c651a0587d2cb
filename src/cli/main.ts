#!/usr/bin/env node
import { Console } from 'node:console';
import { CommanderError } from 'commander';
import { codeOf, messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import { createProgram } from './program.js';
import { paint } from './terminal.js';

// Standard output is for results alone, whatever a tools module logs.
globalThis.console = new Console(process.stderr);
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    console.error(`${paint('red', 'polyptc:')} ${messageOf(error)}`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
// A tools module may hold handles open. Exiting before the pipes drain would cut the output short.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit();
