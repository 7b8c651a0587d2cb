// Loaded ahead of a worker that runs behind Node's permission model, to close what that model leaves open.

import type { PortableSandboxOptions } from '../../src/core/protocol/portable-sandbox.js';
import { guardFiles } from './files.js';
import { flushWithoutFsync } from './flush.js';
import { withholdNetwork } from './network.js';
import { withholdChangesToOpenFiles } from './open-files.js';
import { withholdProcesses } from './processes.js';

const options: PortableSandboxOptions = JSON.parse(process.env.POLYPTC_SANDBOX ?? '');
delete process.env.POLYPTC_SANDBOX;
guardFiles(options);
withholdChangesToOpenFiles();
flushWithoutFsync();
withholdProcesses();
if (!options.network) withholdNetwork();
