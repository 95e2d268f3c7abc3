import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { I18nProvider } from "react-aria-components";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { queryClient } from "./api/queries.ts";
import { router } from "./app/router.tsx";
import { SignedIn } from "./app/signed-in.tsx";
import { locale, prefer, usePreferences } from "./preferences.ts";
import "./styles.css";

function Console() {
  // `t` is a plain function, so a change of language renders everything afresh.
  return (
    <I18nProvider key={usePreferences().language} locale={locale()}>
      <QueryClientProvider client={queryClient}>
        <SignedIn>
          <RouterProvider router={router} />
        </SignedIn>
      </QueryClientProvider>
    </I18nProvider>
  );
}

prefer();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Console />
  </StrictMode>,
);
