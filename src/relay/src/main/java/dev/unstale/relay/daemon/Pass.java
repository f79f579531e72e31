package dev.unstale.relay.daemon;

/** Why a window is being applied. */
enum Pass {
  /** For the first time. Only now may a put write, since nothing can have overtaken it. */
  LIVE,
  /** At once again, because its puts and evictions were spread over several batches. */
  CLOSING,
  /** After a delay, for a reader that wrote back what it had read before the commit. */
  AGAIN,
  /** Because Redis went back in time. */
  REPAIR
}
