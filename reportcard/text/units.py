"""Units as people write them, each with its dimension and its size in that dimension's base unit."""

from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    """The base unit, or the ISO code of a currency."""
    size: float = 1


DAY_S = 86_400
_SPELLINGS = {
    Unit(
        "%"
    ): "%|percent|per cent|pct|percentage point|prozent|por ciento|pour cent|per cento|procent|por cento",
    Unit("%", 0.01): "bps|bp|basis point",
    Unit("%", 10): "割|成",
    Unit("GBP"): "£|ポンド|英镑|gbp|pound|pounds sterling|quid|pfund|libra|livre|sterlin",
    Unit("GBP", 0.01): "p|pence|penny",
    Unit("USD"): "$|us$|usd|dollar|us dollar|buck|dólar|dólares|ドル|美元|美金",
    Unit("USD", 0.01): "¢|cent",
    Unit("EUR"): "€|eur|euro|ユーロ|欧元|евро",
    Unit("EUR", 0.01): "euro cent",
    Unit("JPY"): "¥|jpy|yen|円|日元",
    Unit("INR"): "₹|inr|rs|rs.|rupee",
    Unit("CHF"): "chf|franc|swiss franc|franken",
    Unit("CAD"): "cad|c$|ca$|canadian dollar",
    Unit("AUD"): "aud|a$|au$|australian dollar",
    Unit("BRL"): "brl|r$|reais",
    Unit("CNY"): "cny|rmb|yuan|元|块",
    Unit("PLN"): "pln|zł|zloty",
    Unit("SEK"): "sek|kronor",
    Unit("NOK"): "nok",
    Unit("DKK"): "dkk",
    Unit("TRY"): "₺|tl|try|lira|turkish lira",
    Unit("AED"): "aed|dirham",
    Unit("ZAR"): "zar|rand",
    Unit("NZD"): "nzd|nz$",
    Unit("SGD"): "sgd|s$",
    Unit("HKD"): "hkd|hk$",
    Unit("MXN"): "mxn|peso",
    Unit("KRW"): "₩|krw|원",
    Unit("RUB"): "₽|rub|руб|рубля|рублей",
    Unit("NGN"): "₦|ngn|naira",
    Unit("s", 0.001): "ms|millisecond",
    Unit("s"): "second|sec|sekunde|sekunden|segundo|seconde|秒",
    Unit("s", 60): "minute|min|minuten|minuto|minuti|dakika|minut|минут|分間|分钟|分鐘|분",
    Unit(
        "s", 3600
    ): "hour|hr|h|stunde|stunden|hora|heure|uur|saat|ore|std|godzin|часов|часа|時間|小时|小時|个小时|시간",
    Unit("s", DAY_S): "day|calendar day|tag|tage|tagen|día|dia|jour|giorno|giorni|dag|dagen|gün|dni|日間"
    "|kalendertage|kalendertagen|дней|дня|日|天|일",
    Unit(
        "s", 7 * DAY_S
    ): "week|wk|woche|wochen|semana|semaine|settimana|settimane|weken|hafta|週間|周|週|个星期|주",
    Unit("s", 14 * DAY_S): "fortnight",
    Unit("working day"): "working day|business day|weekday|trading day|werktag|werktage|werktagen|werkdagen"
    "|días hábiles|días laborables|dias úteis|jours ouvrés|jours ouvrables|giorni lavorativi|iş günü"
    "|día hábil|dia útil|jour ouvré|arbeitstag|arbeitstage|arbeitstagen|dni roboczych|рабочих дней"
    "|営業日|个工作日|個工作日|個工作天|工作日|영업일",
    Unit("month"): "month|calendar month|monat|monate|monaten|mes|meses|mois|mese|mesi|maand|maanden|ay"
    "|mês|miesięcy|месяцев|か月|ヶ月|カ月|ヵ月|ケ月|个月|個月|개월",
    Unit("month", 12): "year|yr|jahr|jahre|jahren|año|ano|ans|anno|anni|jaar|yıl|年間|年|년",
    Unit("month", 120): "decade",
    Unit("g", 0.000001): "mcg|µg|microgram",
    Unit("g", 0.001): "mg|milligram",
    Unit("g"): "g|gram|gramme|gramm|gramo|grama|克|グラム",
    Unit("g", 1000): "kg|kilo|kilogram|公斤|千克",
    Unit("g", 1_000_000): "tonne",
    Unit("g", 28.349523): "oz|ounce",
    Unit("g", 453.59237): "lb",
    Unit("m", 0.001): "mm|millimetre|millimeter",
    Unit("m", 0.01): "cm|centimetre|centimeter",
    Unit("m"): "m|metre|meter",
    Unit("m", 1000): "km|kilometre|kilometer|公里",
    Unit("m", 0.0254): "inch|inches",
    Unit("m", 0.3048): "ft|foot|feet",
    Unit("m", 1609.344): "mile",
    Unit("l", 0.001): "ml|millilitre|milliliter",
    Unit("l"): "l|litre|liter",
    Unit("byte", 1e3): "kb|kilobyte",
    Unit("byte", 1e6): "mb|megabyte",
    Unit("byte", 1e9): "gb|gigabyte",
    Unit("byte", 1e12): "tb|terabyte",
    Unit("bit/s", 1e6): "mbps|mbit/s|mb/s",
    Unit("bit/s", 1e9): "gbps|gbit/s|gb/s",
    Unit("°C"): "°c|° c|℃|degrees c|degrees celsius|celsius",
    Unit("°F"): "°f|° f|℉|degrees f|degrees fahrenheit|fahrenheit",
}

UNITS = {
    spelling + plural: unit
    for unit, spellings in _SPELLINGS.items()
    for spelling in spellings.split("|")
    for plural in (
        ("", "s")
        if (spelling.isalpha() and len(spelling) > 2 and spelling < "Ѐ") or " " in spelling
        else ("",)
    )
} | {"lbs": Unit("g", 453.59237), "hrs": Unit("s", 3600), "yrs": Unit("month", 12)}

CURRENCIES = frozenset(unit.name for unit in _SPELLINGS if unit.name.isalpha() and unit.name.isupper())
