export { EventDispatcher, LoggerLevel, WSClient } from "@larksuiteoapi/node-sdk";
