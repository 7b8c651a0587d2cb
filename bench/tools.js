// The workloads' functions as tools, with schemas to validate against.
import * as z from 'zod';
import { functions } from './workloads.js';

const tool = (name, shape, output) => ({
  name,
  description: name,
  parameters: z.object(shape),
  output,
  isConcurrencySafe: true,
  execute: functions[name],
});

export default [
  tool('add', { a: z.number(), b: z.number() }, z.number()),
  tool('load', { name: z.string() }),
  tool('count', { data: z.unknown() }, z.number()),
];
