export interface CallbackRequest {
  headers: Record<string, string>;
  body: string;
}

/** Resolves with status 0 where nobody answers. */
export async function postCallback(url: string, { headers, body }: CallbackRequest) {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body,
    });
    return { ok: response.ok, status: response.status, text: await response.text() };
  } catch {
    return { ok: false, status: 0, text: "" };
  }
}

/** The platform's side of callbacks. */
export function callbackSender() {
  let callbackUrl: string | undefined;
  return {
    useCallback(url: string) {
      callbackUrl = url;
    },

    /** Starts posting and returns the makings of a `Delivery`. `build` is called afresh for each attempt, from 0. */
    deliver(build: (attempt: number) => CallbackRequest) {
      const url = callbackUrl;
      if (!url) throw new Error("Call useCallback before the emulator has anything to deliver.");
      let attempts = 0;
      let acknowledged = false;
      const post = () => {
        void postCallback(url, build(attempts++)).then(({ ok }) => {
          acknowledged ||= ok;
        });
      };
      post();
      return { acknowledged: () => acknowledged, redeliver: post };
    },
  };
}
