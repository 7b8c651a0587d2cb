const { samples } = await tools.get_metric({ name: "cpu" });
const avg = (xs: number[]) => xs.reduce((a, b) => a + b, 0) / xs.length;
const mean = avg(samples);
const sd = Math.sqrt(avg(samples.map(x => (x - mean) ** 2)));
console.log(JSON.stringify([mean, sd].map(x => +x.toFixed(2))));
