<?xml version="1.0" encoding="UTF-8"?>
{% if pages %}<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page in pages %}<sitemap><loc>{{ site }}{% url 'embedding:sitemap' %}?page={{ page }}</loc></sitemap>
{% endfor %}</sitemapindex>{% else %}<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for slug in catalogs %}<url><loc>{{ site }}{% url 'shop:start' slug %}</loc></url>
{% endfor %}{% for slug, sku in products %}<url><loc>{{ site }}{% url 'embedding:product' slug sku %}</loc></url>
{% endfor %}</urlset>{% endif %}
