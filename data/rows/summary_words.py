"""What rows of totals and statistics are called. Python and Arrow both read these, in any case."""

TOTALS = """
(?:grand\\s|sub-?\\s?|sous-)?tota(?:ls?|ux|les?|li|is|al|lt) sums? (?:zwischen|gesamt)?summe (?:ins)?gesamt
(?:gesamt|teil)?ergebnis (?:sub|eind)totaal somme somma soma suma summa i\\salt samtals yhteensä razem ogółem
celkem spolu součet összesen ukupno skupaj kokku kopā iš\\sviso (?:ara\\s|genel\\s)?toplam
jumlah? tổng(?:\\scộng)? итого? всего сумма разом всього усього общо укупно σύνολο
المجموع الإجمالي إجمالي جمع סה"כ कुल योग
"""
AVERAGES = """
mean average avg mittel(?:wert)? durchschnitt moyenne m[eé]dia promedio gemiddelde? medel(?:värde)?
gennemsnit keskiarvo średnia průměr átlag ortalama среднее
"""
OTHER_STATISTICS = r"""
m[eé]dian[ae]? min(?:imum)? max(?:imum)? count n sd sem? varian(?:ce|z) range
st(?:d|andard)?\.?\s?(?:dev|err|abw)\w* std [eé]cart[-\s]type desv\w+\.?(?:\s\w+)? 标准差 標準偏差
"""
# Where no spaces stand between words.
JOINED_TOTALS = "合计 合計 总计 總計 総計 小计 小計 集計 汇总 합계 소계 총계 รวม"
JOINED_AVERAGES = "平均 평균"


def either(*lists: str) -> str:
    return f"(?:{'|'.join(' '.join(lists).split())})"


# The first is found within a cell, and the others are the whole of one.
SUMMARY = rf"(?:^|[ (:,/-]){either(TOTALS, AVERAGES)}(?:$|[ ):,./-])|{either(JOINED_TOTALS, JOINED_AVERAGES)}"
TOTAL = rf"^{either(TOTALS, JOINED_TOTALS)}(?: \(.*\))?:?$"
STATISTIC = rf"^{either(AVERAGES, JOINED_AVERAGES, OTHER_STATISTICS)}[.:]?$"
