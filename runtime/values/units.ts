/** Exact arithmetic on the units of decimals whose scale the compiler knows. */
import { Decimal } from "./decimal.js";

/** A whole number of a decimal's last place: a number whenever that is safe, and never negative zero. */
export type Units = number | bigint;

const SAFE = Number.MAX_SAFE_INTEGER;
const POWERS = Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

const settled = (units: bigint): Units => Decimal.fromUnits(units, 0).units;

/** The decimal that some units stand for. */
export const decimalOfUnits = (units: Units, scale: number): Decimal => Decimal.fromUnits(units, scale);

/** The sum of two decimals of one scale. */
export function addUnits(left: Units, right: Units): Units {
  const sum = typeof left === "number" && typeof right === "number" ? left + right : Infinity;
  return Math.abs(sum) <= SAFE ? sum : settled(BigInt(left) + BigInt(right));
}

/** The difference of two decimals of one scale. */
export const subtractUnits = (left: Units, right: Units): Units =>
  addUnits(left, typeof right === "number" ? 0 - right : -right);

/** A product, whose scale is the sum of the two. */
export function multiplyUnits(left: Units, right: Units): Units {
  const product = typeof left === "number" && typeof right === "number" ? left * right : Infinity;
  return Math.abs(product) <= SAFE ? product + 0 : settled(BigInt(left) * BigInt(right));
}

/** Drops up to 15 places, rounding half away from zero. */
export function roundUnits(units: Units, places: number): Units {
  if (typeof units !== "number") return Decimal.fromUnits(units, places).round(0).units;
  const power = POWERS[places];
  const size = Math.abs(units);
  const whole = Math.floor(size / power);
  const rounded = (size - whole * power) * 2 >= power ? whole + 1 : whole;
  return units < 0 ? 0 - rounded : rounded;
}
