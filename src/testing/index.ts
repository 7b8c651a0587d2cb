export { awkwardTools } from './awkward-tools.js';
export { type ConformanceSuite, runtimeConformance } from './conformance/suite.js';
export { type GoldenOptions, type GoldenSubject, toMatchGolden, updateGolden } from './golden.js';
export { rendererChecks } from './renderer-checks.js';
