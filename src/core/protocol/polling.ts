/** How long either side polls for the other's next frame. Waking a sleeping processor takes a good part of that. */
export const POLL_MS = 0.2;

/** Added to a reply's target when its call was answered quickly and a core is free. */
export const MAY_POLL = 2;

const TARGET_AT = 9;

export function withMayPoll(reply: Buffer): Buffer {
  reply[TARGET_AT] = (reply[TARGET_AT] as number) | MAY_POLL;
  return reply;
}
