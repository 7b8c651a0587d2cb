// A workflow of your own may also call `runBatch`, once for each of the model's turns.
export { runBatch } from 'polyptc/temporal/workflow';
