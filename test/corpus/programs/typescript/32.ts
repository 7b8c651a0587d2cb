let timer: ReturnType<typeof setTimeout> | undefined;
const timeout = new Promise<never>((_, reject) => {
  timer = setTimeout(() => reject(new Error("Timed out after 30 seconds")), 30_000);
});

try {
  const product = await Promise.race([tools.get_product({ sku: "SKU-004" }), timeout]);
  console.log(JSON.stringify(product.stock));
} finally {
  clearTimeout(timer);
}
