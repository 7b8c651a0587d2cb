// Goes ahead of a test file of zod's, in place of Vitest. It runs each test, and prints what each assertion was given.
const driver = {
  queue: Promise.resolve(),
  format: process.getBuiltinModule('node:util').inspect,
  /** Stack frames are left out, in text and in errors. */
  show(value) {
    const bare = (text) => text.replace(/\n\s+at .*/g, '');
    return bare(
      driver.format(typeof value === 'string' || value instanceof Error ? bare(String(value)) : value, { depth: 1 }),
    );
  },
  /** Any member of it is such a function too. */
  chain: (call, name = '') =>
    new Proxy(() => {}, {
      get: (_, next) => (next === 'then' ? undefined : driver.chain(call, String(next))),
      apply: () => call(name) ?? driver.chain(call),
    }),
  async print(name, value) {
    const outcome = async () => (typeof value === 'function' && /throw/i.test(name) ? value() : value);
    console.log(name, driver.show(await outcome().catch(String)));
  },
  test(name, work) {
    driver.queue = driver.queue.then(work).then(
      () => console.log('passed', name),
      (error) => console.log('failed', name, String(error)),
    );
  },
};
driver.vitest = {
  test: driver.test,
  it: driver.test,
  describe: (_, work) => work(),
  expect: Object.assign((value) => driver.chain((name) => driver.print(name, value)), { assertions() {} }),
  expectTypeOf: driver.chain(() => {}),
  beforeEach() {},
  afterEach() {},
};
