import { setTimeout as sleep } from "node:timers/promises";

const MAX_ATTEMPTS = 7;

async function getRate(currency: string): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await tools.exchange_rate({ currency });
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) {
        throw new Error(`No rate for ${currency} after ${attempt} attempts`, { cause: error });
      }
      await sleep(50 * 2 ** (attempt - 1));
    }
  }
}

const [EUR, JPY] = await Promise.all([getRate("EUR"), getRate("JPY")]);
console.log(JSON.stringify({ EUR, JPY }));
