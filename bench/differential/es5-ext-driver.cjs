// Appended to a test of es5-ext. It runs each case, and prints what each assertion was given.
function driveTests(cases, subject) {
  const show = (value) =>
    require('node:util')
      .inspect(value, { depth: 2 })
      .replace(/\n\s+at .*/g, '');
  const outcomeOf = (work) => {
    try {
      return work();
    } catch (error) {
      return String(error);
    }
  };
  const assertion = (kind) =>
    new Proxy(() => {}, {
      get: (_, name) => assertion(String(name)),
      apply: (_, __, given) => console.log(kind, ...(kind === 'throws' ? [outcomeOf(given[0])] : given).map(show)),
    });
  for (const [name, test] of typeof cases === 'function' ? [['', cases]] : Object.entries(cases)) {
    if (typeof test !== 'function') driveTests(test ?? {}, subject?.[name] ?? subject);
    else if (name !== '__generic') {
      const rest = [assertion('equal'), () => console.log('done')];
      const takesSubject = !/^[^(]*\(\s*a\b/.test(String(test));
      console.log(name, show(outcomeOf(() => (takesSubject ? test(subject, ...rest) : test(...rest)))));
    }
  }
}

driveTests(module.exports, module.subject);
