// The messages, and the map as a script has it.

export const orderText = (id) =>
  `{"id":${id},"customer":"Customer ${id % 977}","quantity":${1 + (id % 9)},"price":${10 + (id % 89)}.25}`;

export const toInvoice = ({ id, customer, quantity, price }) => ({
  id,
  customer: customer.toUpperCase(),
  total: Math.round(price * quantity * 100) / 100,
});
