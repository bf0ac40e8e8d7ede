<?xml version="1.0" encoding="UTF-8"?>
<Invoices>
  <Invoice id="1001">
    <Customer>Millrace Grain</Customer>
    <Due>2026-02-14</Due>
    <Total>0.30</Total>
  </Invoice>
  <Invoice id="1002">
    <Customer>Orchard &amp; Hive</Customer>
    <Due>2026-03-02</Due>
    <Total>648.00</Total>
    <Note>Gate 2, before noon</Note>
  </Invoice>
  <Invoice id="1004">
    <Customer>Café du Pont</Customer>
    <Due>2026-03-05</Due>
    <Total>799.60</Total>
  </Invoice>
</Invoices>
