async function walk(dir: string): Promise<string[]> {
  const entries = await tools.list_directory({ path: dir });
  const nested = await Promise.all(
    entries.map((e) => {
      const full = `${dir === "/" ? "" : dir}/${e.name}`;
      return e.type === "directory" ? walk(full) : [full];
    }),
  );
  return nested.flat();
}

console.log(JSON.stringify((await walk("/")).sort()));
