import type { Approval } from '../index.js';

export const CANNOT_ASK: Approval = {
  approved: false,
  reason: 'this MCP client cannot ask its user, since it does not support elicitation',
};
