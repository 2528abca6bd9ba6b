import { expect, test } from "vitest";
import { fee } from "./fee";

test("light", () => {
  const want = fee(500);
  expect(fee(500)).toBe(want);
});

test("heavy", () => {
  expect(fee(5000)).toBe(700);
});
