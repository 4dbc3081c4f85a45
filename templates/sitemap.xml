<?xml version="1.0" encoding="UTF-8"?>
<{{ list }} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for (path, updated) in paths %}
<{{ item }}><loc>{{ origin }}{{ path }}</loc>{% if let Some(time) = updated %}<lastmod>{{ time }}</lastmod>{% endif %}</{{ item }}>
{%- endfor %}
</{{ list }}>
