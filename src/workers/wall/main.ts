// Loaded ahead of a worker that runs behind Node's permission model, to close what that model leaves open.
import { guardFiles } from './files.js';
import { withholdNetwork } from './network.js';
import type { WallOrder } from './order.js';
import { withholdProcesses } from './processes.js';

const order: WallOrder = JSON.parse(process.env.POLYPTC_WALL ?? '');
delete process.env.POLYPTC_WALL;
guardFiles(order);
withholdProcesses();
if (!order.network) withholdNetwork();
