const { samples } = await tools.get_metric({ name: 'cpu' })
let best = 0, run = 0
for (const s of samples) {
  run = s > 50 ? run + 1 : 0
  if (run > best) best = run
}
console.log(best)
