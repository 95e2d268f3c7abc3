import { lazy, type ReactNode, Suspense } from "react";
import { ApiError, api, body } from "../api/client.ts";
import { MeContext } from "../api/me.ts";
import { useData } from "../api/queries.ts";
import { Loaded } from "../ui/states.tsx";

const SignIn = lazy(() => import("./sign-in.tsx"));

const whoIsThis = () =>
  body(api.GET("/api/me")).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  });

/** Signing in happens at the address that was asked for, so a link from a chat still leads to its incident. */
export function SignedIn({ children }: { children: ReactNode }) {
  const me = useData(["me"], whoIsThis);
  return (
    <Loaded query={me}>
      {(who) =>
        who && location.pathname !== "/sign-in" ? (
          <MeContext value={who}>{children}</MeContext>
        ) : (
          <Suspense>
            <SignIn />
          </Suspense>
        )
      }
    </Loaded>
  );
}
