class Product {
  constructor(
    public readonly sku: string,
    private readonly priceCents: number,
    private readonly stock: number,
  ) {}

  static async load(sku: string): Promise<Product> {
    const data = await tools.get_product({ sku });
    return new Product(data.sku, data.priceCents, data.stock);
  }

  /** Value of the units in stock, in cents. */
  stockValue(): number {
    return this.priceCents * this.stock;
  }
}

const skus = await tools.list_skus();
const products = await Promise.all(skus.map((sku) => Product.load(sku)));
const best = products.reduce((a, b) => (b.stockValue() > a.stockValue() ? b : a));
console.log(JSON.stringify(best.sku));
