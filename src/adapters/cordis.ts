import type { Context } from '@deepseek-ai/cordis';
import type { PtcRuntime } from '../core/runtime.js';
import { createRuntime, type PtcConfig, type PtcContext, PtcExecutor, type RuntimeOptions } from '../index.js';

declare module '@deepseek-ai/cordis' {
  interface Context {
    ptcRuntime: PtcRuntime;
    ptcExecutor: PtcExecutor;
  }
}

export interface ExecutorPluginOptions extends Omit<PtcContext, 'ptcRuntime'> {
  config?: PtcConfig;
}

/** Provides `ctx.ptcRuntime`. */
export const runtimePlugin = {
  name: 'polyptc-runtime',
  apply: async (ctx: Context, options: RuntimeOptions) => provide(ctx, 'ptcRuntime', await createRuntime(options)),
};

/** Provides `ctx.ptcExecutor` for as long as there is a `ctx.ptcRuntime`. A scope holds one. */
export const executorPlugin = {
  name: 'polyptc-executor',
  inject: ['ptcRuntime'],
  apply: (ctx: Context, { config, ...options }: ExecutorPluginOptions) =>
    provide(ctx, 'ptcExecutor', new PtcExecutor({ ...options, ptcRuntime: ctx.ptcRuntime }, config)),
};

/** Resolves to the plugin's clean-up, in which those who use the service stop before it does. */
async function provide(
  ctx: Context,
  name: string,
  service: { dispose(): Promise<void> },
): Promise<() => Promise<void>> {
  try {
    const withdraw = ctx.provide(name, service);
    return async () => {
      await withdraw();
      await service.dispose();
    };
  } catch (error) {
    await service.dispose();
    throw error;
  }
}
