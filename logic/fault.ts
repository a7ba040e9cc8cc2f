/** A rule went wrong on some data. It can happen for every event, so no stack is captured; the message is for users. */
export class Fault extends Error {
  constructor(message: string) {
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = limit;
  }
}

/** A computation was cut off at a stated limit. */
export class LimitExceeded extends Error {}
