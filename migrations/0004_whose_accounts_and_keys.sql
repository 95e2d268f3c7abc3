ALTER TABLE "accounts" ADD COLUMN "person" text;--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "person" text;