// Loaded ahead of a worker that runs behind Node's permission model, to close what that model leaves open.

import type { WallOrder } from '../../src/core/protocol/portable-sandbox.js';
import { guardFiles } from './files.js';
import { withholdNetwork } from './network.js';
import { withholdProcesses } from './processes.js';

const order: WallOrder = JSON.parse(process.env.POLYPTC_WALL ?? '');
delete process.env.POLYPTC_WALL;
guardFiles(order);
withholdProcesses();
if (!order.network) withholdNetwork();
