const { samples } = await tools.get_metric({ name: "cpu" });

const hourly = Array.from({ length: Math.ceil(samples.length / 4) }, (_, hour) => {
  const chunk = samples.slice(hour * 4, hour * 4 + 4);
  return chunk.reduce((sum, x) => sum + x, 0) / chunk.length;
});

return hourly.indexOf(Math.max(...hourly));
