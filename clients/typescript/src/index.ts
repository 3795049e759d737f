export { Client, type ClientOptions } from "./client.js";
export * from "./errors.js";
export type { Message } from "./messages.js";
export type * from "./types.js";
