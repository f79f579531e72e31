import { createClient } from 'redis';

/** A connection that is opened on demand, and never waits longer than `timeoutMs`. */
export class Redis {
  #url;
  #timeoutMs;
  #client;
  #connected;

  constructor(url, timeoutMs) {
    this.#url = url;
    this.#timeoutMs = timeoutMs;
  }

  /**
   * Sends commands and then TIME, in one round trip. A command that Redis refuses has an Error for
   * its reply. `local` turns a time on Redis's clock into one on ours, and errs towards the past.
   */
  async send(...commands) {
    if (!this.#client?.isOpen) {
      this.#client = createClient({ url: this.#url, socket: { reconnectStrategy: false } });
      this.#client.on('error', () => {}); // The commands that it fails report it.
      this.#connected = this.#client.connect();
    }
    const client = this.#client;
    const timer = setTimeout(() => client.isOpen && client.destroy(), this.#timeoutMs);
    try {
      await this.#connected;
      const sentAt = performance.now();
      const replies = await Promise.all(
        [...commands, ['TIME']].map((command) => client.sendCommand(command.map(String)).catch((e) => e)),
      );
      const [seconds, micros] = orThrow(replies.pop());
      const now = seconds * 1000 + Math.floor(micros / 1000);
      return { replies, now, local: (t) => (t > 0 && t <= now ? sentAt + (t - now) - 2 : -Infinity) };
    } finally {
      clearTimeout(timer);
    }
  }

  close() {
    if (this.#client?.isOpen) this.#client.destroy();
  }
}

export function orThrow(reply) {
  if (reply instanceof Error) throw reply;
  return reply;
}
