// The SDK is 21 MB, and its entry point loads all of it. This file is not public, so the version is pinned.
export { validateRequest } from "twilio/lib/webhooks/webhooks.js";
