const readAll = async (dir: string): Promise<string> => {
  const entries = await tools.list_directory({ path: dir });
  const texts = await Promise.all(
    entries.map(e => e.type === "file" ? tools.read_file({ path: `${dir}/${e.name}` }) : readAll(`${dir}/${e.name}`))
  );
  return texts.join("\n");
};

const ms = [...(await readAll("/logs")).matchAll(/ \d{3} (\d+(?:\.\d+)?)ms/g)]
  .map(m => +m[1])
  .sort((a, b) => a - b);
const rank = Math.ceil((95 * ms.length) / 100);
console.log(JSON.stringify(ms[rank - 1]));
