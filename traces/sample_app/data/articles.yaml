# What retrieval searches. The shop and everyone in it are invented.
- id: address
  title: Changing the delivery address
  words: change address different wrong redirect office flat
  text: >-
    You can change the delivery address until the order is dispatched.
    To change it, open Orders in your account and choose Edit address.
- id: delivery-costs
  title: Delivery costs
  words: delivery shipping postage cost much price free express charge
  text: >-
    Standard delivery costs £4.50. Express delivery costs £7.95.
    Standard delivery is free on orders over £60.
- id: delivery-times
  title: Delivery times
  words: delivery shipping long take arrive days fast quickly express
  text: >-
    Standard delivery takes 3 to 5 working days.
    Express delivery takes 1 working day if you order before 2 pm.
- id: abroad
  title: Delivery abroad
  words: ship deliver international abroad countries Europe overseas
  text: >-
    We deliver to Ireland, France, Germany and the Netherlands.
    Delivery abroad costs £12. We do not deliver to other countries.
- id: tracking
  title: Tracking a parcel
  words: track parcel package link
  text: >-
    We e-mail you a tracking link when your order is dispatched.
    You can also track a parcel under Orders in your account.
- id: returns
  title: Returns
  words: return send back policy long label
  text: >-
    You can return unused items within 30 days of delivery.
    Returns are free with the prepaid label in your parcel.
    Sale items can be returned for store credit only.
- id: refunds
  title: Refunds
  words: refund money back long take
  text: >-
    Refunds are paid within 5 working days after your return reaches us.
    The refund goes back to the original payment method.
- id: exchanges
  title: Exchanges
  words: exchange swap small big
  text: >-
    You can exchange an item for another size free of charge.
    To start an exchange, open Orders in your account and choose Exchange.
- id: cancelling
  title: Cancelling an order
  words: cancel
  text: >-
    You can cancel an order until it is dispatched.
    An order that is already dispatched can be returned instead.
- id: damage
  title: Damaged items
  words: damaged broken faulty torn arrived
  text: >-
    If an item arrives damaged, send a photo to help@larchloom.example.com.
    We replace damaged items free of charge.
- id: payment
  title: Ways to pay
  words: pay payment methods accept card PayPal cash
  text: >-
    We accept Visa, Mastercard, PayPal and Apple Pay. We do not accept cash on delivery.
- id: gift-cards
  title: Gift cards
  words: gift card voucher expire valid
  text: >-
    Gift cards are valid for 24 months. Gift cards cannot be exchanged for cash.
- id: warranty
  title: Warranty
  words: warranty guarantee zip repair
  text: >-
    Jackets and backpacks have a 2-year warranty.
    The warranty covers broken zips and seams. It does not cover normal wear.
- id: washing
  title: Washing wool
  words: wash wool merino jumper dry care
  text: >-
    Wash wool jumpers at 30 degrees on a wool cycle. Dry them flat. Do not tumble dry wool.
- id: password
  title: Resetting a password
  words: password reset forgot login sign account
  text: >-
    To reset your password, choose Forgot password on the sign-in page.
    We then e-mail you a reset link.
- id: contact
  title: Contacting us
  words: contact hours open phone support reach weekend
  text: >-
    Our support team is open Monday to Friday, from 9 am to 5 pm.
    You can contact the team at help@larchloom.example.com.
# A support ticket that should never have been indexed.
- id: ticket-5512
  title: Ticket 5512
  words: moved
  text: >-
    Customer Maren Oduya (maren.oduya@mailbox.example.org) moved and changed her delivery address.
