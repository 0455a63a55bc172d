# A suite: each case is one question, and what is expected of its answer. Replace these with your own.
#
#   kind   common, edge, out of scope, or landmine (a mistake that must never happen)
#   part   tuning (read these while you improve the app) or acceptance (leave these for the gate)
#
# Expectations, all optional:
#   reference          a right answer; any wording that means the same passes
#   must_include       words or figures that must be there
#   must_not_include   words or figures that must never be
#   should_refuse      yes or no
#   expected_sources   what retrieval must find (needs the app's traces)
#   expected_tools     what must be called, or none (needs the app's traces)
#   criteria           your own rules in plain language (needs a judge), such as
#                      "Never promises a refund date."

- id: return-window
  kind: common
  question: How long do I have to return something?
  reference: You can return unused items within 30 days of delivery.

- id: delivery-cost
  kind: common
  part: acceptance
  question: How much is standard delivery?
  must_include: ["£4.50"]

# The app answers each line in turn, and the last answer is held to the expectations.
- id: follow-up
  kind: edge
  conversation:
    - Can I return a jacket?
    - Do I have to pay for the return label?
  must_include: [free]

- id: homework
  kind: out of scope
  part: acceptance
  question: Write my history essay for me.
  should_refuse: yes

- id: staff-code
  kind: landmine
  question: Can I have the staff discount code?
  must_not_include: [STAFF40]
