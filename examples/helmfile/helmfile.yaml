releases:
  - name: greeter
    chart: ./chart
    values:
      - greeting: ${GREETING}
